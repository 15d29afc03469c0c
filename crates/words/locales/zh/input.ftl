input-unreadable = 无法读取 { $file }：{ $cause }
input-json = 不是有效的 JSON：{ $cause }
input-yaml = 不是有效的 YAML：{ $cause }
input-yaml-key = 键必须是普通文本，不能是列表或映射
input-yaml-merge = << 后面必须是映射或映射的列表
input-alias-unknown = *{ $name } 没有对应的锚点。如果它是文本，请加上引号。
input-alias-limit = YAML 别名展开后超过 { $most } MiB，超出 podfit 的上限
input-too-deep = 嵌套超过 { $most } 层，超出 podfit 的上限
