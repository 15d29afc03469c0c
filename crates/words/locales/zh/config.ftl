config-malformed = 调度器配置中的 { $field } 有误：{ $cause }
config-wrong-kind = 这不是 KubeSchedulerConfiguration，请检查 kind 字段
config-duplicate-profile = 有两个调度配置都名为 { $name }
config-unknown-point = plugins 中没有扩展点 { $point }，可用的有 { $known }
config-bad-shape = requestedToCapacityRatio.shape 的各点须按 utilization（0 到 100）递增排列，score 须在 0 到 10 之间
config-extender = 位于 { $url } 的扩展程序接受所有节点且不改变得分；podfit 无法调用它。
config-unknown-plugin = 调度配置 { $profile } 中的插件 { $plugin } 接受所有节点且不改变得分；podfit 未对其建模。
config-volume-shape = VolumeBinding 按默认的 shape 打分；podfit 未对所配置的 shape 建模。
