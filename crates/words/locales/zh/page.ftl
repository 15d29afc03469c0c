page-copy = 复制
page-copied = 已复制
page-selected = 已选中：请按 Ctrl+C 或 ⌘C 复制
page-node = 节点
page-nodes-like = { $node } 等 { $count } 个节点
page-chosen = 选中
page-zone-and-pool = 可用区 { $zone } · 节点池 { $pool }
page-zone = 可用区 { $zone }
page-pool = 节点池 { $pool }
page-no-area = 无可用区和节点池
page-left-out = 另有 { $count } 个节点未画出；-o json 包含全部节点。

## 节点与规则

page-grid = { $pod }：节点与规则对照
page-grid-key = ✕ 表示该规则排除了该节点，✓ 表示通过。整行都是 ✓ 的节点才可用。展开一行可查看详情。
page-find-node = 查找节点
page-cause = 原因
page-other-rules = 另外 { $count } 条规则
page-passes = 通过
page-rejects = 被排除
page-for-example = 以 { $node } 为例：

## 得分

page-scores = { $pod }：各节点得分
page-shared-points = 每个总分还包含 { $points } 分，来自这些节点得分相同的插件。
