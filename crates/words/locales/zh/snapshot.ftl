snapshot-contents = 快照不含环境变量、启动参数、Secret 和无关的注解。名称、标签、镜像、卷 ID 和状态消息仍会保留：分享前请先检查。
snapshot-format = 快照只有 JSON 格式
