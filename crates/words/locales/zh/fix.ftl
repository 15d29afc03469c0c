## 结论

fix-head-found = { $whose }：{ $trouble }。找到 { $count } 个修复方案，按优劣排序：
fix-head-none = { $whose }：{ $trouble }。未找到修复方案。
fix-head-timeout = { $whose }：{ $trouble }。找到方案之前已超时，请调大 --timeout。
fix-head-not-needed = 无需修复。
fix-name-object = { $kind } { $name }
fix-name-pods = { $count ->
   *[other] Pod
} { $names }
fix-trouble-pending = { $all ->
    [1] 没有节点能接纳该 Pod
   *[other] { $all } 个 Pod 中有 { $left } 个无法调度
}
fix-trouble-refused = API 服务器拒绝创建 Pod，因为{ $cause }
fix-trouble-events = { $events } 可能卡住，或使某个 Pod 没有节点
fix-trouble-rollout = 它的滚动更新可能卡住
fix-trouble-some-runs = 视调度器的选择，可能有 Pod 得不到节点
fix-trouble-claims = { $claims } 可能不成立

## 方案的框架

fix-heading = 方案 { $number }（{ $standing }）：{ $summary }
fix-checked = 已验证
fix-simulated = 仅经模拟
fix-risky = 有风险
fix-outcome = { $count ->
    [0] 此后没有 Pod 在等待{ $nodes }。
    [1] 此后 Pod 运行在 { $nodes } 上。
   *[other] 此后 { $count } 个 Pod 运行在 { $nodes } 上。
}
fix-node-share = { $node }（{ $count } 个）
fix-new-nodes = { $count } 个新节点
fix-actors = 由谁操作：{ $actors }。
fix-actor-namespace = 名字空间 { $namespace } 的部署者
fix-actor-administrator = 集群管理员
fix-actor-buyer = 节点池的管理者
fix-diff = 对应到你的文件中的改动（--write 可直接写入）：
fix-diff-written = 已写入：
fix-wrote = 已修改 { $files }。没有向集群发送任何内容。
fix-wrote-nothing = 未写入任何内容：没有哪个方案只涉及 -f 给出的清单。
fix-in-order = 请按顺序执行：每个方案都是在上面各项的第一个方案已生效的前提下验证的。
fix-only-nodes = 不冒风险的话，只有增加可用节点才有用。
fix-only-larger = 即使是空节点，{ $resource } 也不够。除了有风险的改动，只能增加新类型的节点。
fix-withheld = 另有一个有风险的方案，加上 --risky 才会给出：{ $summary }。
fix-see-why = 查看原因：podfit why { $target }
fix-see-others = 其他方案：podfit fix { $target }
fix-cure = 修复方案（已验证）：{ $summary }
fix-cure-more = 全部代价和其他方案：podfit fix { $target }
fix-cure-none = 搜索修复方案：podfit fix { $target }
fix-cure-commands = 具体命令、代价和其他方案：podfit fix { $target }
fix-assume-owner = 输入中没有 { $owner }，因此根据它的 Pod 推断模板和副本数，并假定更新策略为默认值。
fix-write-unsure = 无法在不影响其他内容的情况下修改此处的 { $kind } { $name }；该字段是否位于 YAML 锚点中？
fix-write-failed = 无法写入 { $file }：{ $cause }
fix-needs-target = --expect 只针对一个工作负载：请指定它，例如 podfit fix deploy/web --expect ...

## 改动

fix-and = { $first }；{ $second }
fix-nothing = 不做改动
fix-correct = 把 { $rule } 中的 { $written } 改为 { $meant }
fix-rule-scheduler = schedulerName
fix-widen = 在{ $rule } 中同时允许 { $value }
fix-soften = 把{ $rule } 改为偏好
fix-drop = 删除 { $rule }
fix-tolerate = 容忍污点 { $taint }
fix-correct-toleration = 修改 { $key } 的容忍度，使它匹配污点 { $taint }
fix-name-namespace = 在{ $rule } 中写明名字空间 { $namespace }
fix-spare = 把带有标签 { $label } 的 Pod 排除在{ $rule } 之外
fix-spare-ours = 把带有标签 { $label } 的 Pod 排除在 { $whose } 的反亲和性之外
fix-soften-theirs = 把 { $whose } 的反亲和性改为偏好
fix-spread-field = 在按 { $key } 的拓扑分布约束上设置 { $field }: { $value }
fix-add-spread = 按 { $key } 分布 Pod，maxSkew 为 { $skew }
fix-add-anti-affinity = 用必需的反亲和性限定每个 { $key } 只运行一个 Pod
fix-require = 要求节点满足 { $requirement }
fix-default-scheduler = 删除 schedulerName: { $name }，改由默认调度器调度
fix-ungate = 删除调度门控 { $gates }
fix-unavailable = 允许滚动更新先停掉一个 Pod（maxUnavailable: 1）
fix-no-surge = 滚动更新时逐个先删后建（maxSurge: 0，maxUnavailable: 1）
fix-surge-first = 滚动更新时逐个先建后删（maxSurge: 1，maxUnavailable: 0）
fix-recreate = 先停掉所有旧 Pod 再启动新的（Recreate 策略）
fix-resume = 恢复已暂停的滚动更新
fix-budget = 让干扰预算 { $name } 允许一次驱逐（maxUnavailable: 1）
fix-uncordon = 解除 { $nodes } 的封锁
fix-wait = 等待 { $nodes } 启动完成
fix-label = 给 { $nodes } 打上标签 { $label }
fix-move = 把 { $count } 个 Pod（{ $pods }）迁到其他节点
fix-stop = 删除占用主机端口 { $port } 的 { $whose }
fix-add-nodes = 添加 { $count } 个与 { $like } 相同的节点
fix-add-nodes-in = 添加 { $count } 个与 { $like } 相同的节点（{ $places }）
fix-in-pool = 节点池 { $pool }
fix-in-zone = 可用区 { $zone }
fix-lower = 把 { $resource } 请求从 { $from } 降到 { $to }
fix-raise-priority = 把优先级提高到 { $class }
fix-reset-claim = 把持久卷申领 { $claim } 换成存储类为 { $class } 的空申领，它会在 Pod 选定节点后再绑定

## 代价

fix-cost-widen = 此后任何一个 Pod 都可能运行在带有 { $label } 的节点上。
fix-cost-any-node = 此后 Pod 可能运行在这条规则原本排除的节点上。
fix-cost-apart = 此后 Pod 可能远离它原本要靠近的那些 Pod。
fix-cost-share-node = 原本分开的 Pod 此后可能落在同一个节点上。
fix-cost-share-domain = 原本分开的 Pod 此后可能落在同一个 { $key } 中。
fix-cost-uneven = 此后不再保证按 { $key } 均匀分布。
fix-cost-skew = 此后不同 { $key } 之间的 Pod 数最多可相差 { $skew } 个。
fix-cost-taints-policy = 被封锁或带污点的节点不再算作拓扑域；这些节点恢复后，Pod 不会自动迁回。
fix-cost-min-domains = Pod 不再等待更多拓扑域出现。
fix-cost-new-rule = 会违反新规则的 Pod 将保持 Pending，例如在节点或可用区故障时。
fix-cost-dedicated = 警告：有人用污点 { $taint } 保留了这些节点，使用前请先确认。
fix-cost-reserved = 警告：带有污点 { $taint } 的节点是专用的（{ $meaning }），使用前请先确认。
fix-cost-uncordon = 有人封锁了该节点，可能正要腾空它。请先确认：其他 Pod 也会被调度上去。
fix-cost-wait = 只有节点确实在启动而不是出了故障，等待才有用。
fix-cost-label = 除非节点池也带上这个标签，否则替换它的新节点不会有。
fix-cost-label-pool = 节点池也需要这个标签，否则新节点不会有：{ $how }。
fix-cost-label-meaning = 其他节点已有标签 { $key }。只有它对该节点属实时才应设置：别的 Pod 也可能选择它。
fix-cost-nodes = 新节点会产生费用。
fix-cost-nodes-how = 新节点会产生费用。添加方法：{ $how }。
fix-cost-move = Pod { $pod } 会重启，很可能落在 { $node } 上。
fix-cost-stop = { $whose } 将停止运行，请确认没有人依赖它。删除前会先把它保存到当前目录的文件中。
fix-cost-port = 客户端不能再通过节点的 { $port } 端口访问该 Pod；可以改用 Service。
fix-cost-default-scheduler = { $name } 原本提供的调度行为将不再生效。如果它本应运行，请改为启动它。
fix-cost-ungate = 这些门控是某个控制器为暂缓调度而设置的，它可能需要自行移除。
fix-cost-one-down = 滚动更新期间，就绪副本数可能降到 { $left }。
fix-cost-recreate = 此后每次更新都会有一段时间没有 Pod 在运行。
fix-cost-budget = 此后腾空节点期间可能有一个 Pod 不可用。
fix-cost-lower-cpu = 节点繁忙时，该 Pod 分到的 CPU 更少，可能变慢。
fix-cost-lower-other = 如果 Pod 使用的 { $resource } 超过请求量，它会最先被驱逐。
fix-cost-victims = 调度器会驱逐 { $pods } 来腾出空间。
fix-cost-reset-claim = 除非卷被保留，否则持久卷申领 { $claim } 中的数据会丢失。
fix-cost-rollout = { $whose } 正在运行的 Pod 会通过滚动更新被替换，替换前仍沿用旧规则。
fix-cost-recreate-pods = Pod 的 spec 不可修改，因此命令会重建 { $whose }，并事先把原对象保存到当前目录的文件中。
fix-cost-recreate-job = Job 的模板不可修改，因此 Job 会被重建并从头开始。原对象会先保存到当前目录的文件中。
fix-cost-cron = CronJob 的模板只影响之后的 Job：它本身和正在等待的 Job 都需要这项改动。
fix-cost-delete-waiting = { $kind } 不会替换处于 Pending 的 Pod，因此命令会删除它们。
fix-cost-old-terms = 正在运行的 Pod 在被删除之前仍保留旧的反亲和性。
fix-cost-foreign = 这些 Pod 由 { $owner } 创建：改动应写进它的 Pod 模板，因此没有对应的命令。
fix-cost-managed = 该工作负载由 { $owner } 管理，如果不在那里同步修改，改动可能被还原。
fix-cost-next-rollout = 此后没有节点能再容纳一个 Pod，下一次滚动更新会卡住。加上 --rollout 可得到持久有效的方案。
fix-cost-wake = kube-scheduler 可能要五分钟才会察觉这一变化，因此命令还会重建处于 Pending 的 Pod。
fix-cost-unnoticed = kube-scheduler 可能要五分钟才会察觉旧 Pod 已消失；重建处于 Pending 的 Pod 会更快。
fix-cost-restart = 在新 Pod 运行之前，所有 Pod 都不可用。
fix-cost-wake-rollout = kube-scheduler 可能要五分钟才会察觉旧 Pod 已消失，因此如果滚动更新停滞，命令会重建其中处于 Pending 的 Pod。
fix-cost-quota = 这个上限是有人特意设定的，名字空间内的任何 Pod 都可以占用新增的额度。请先征得同意。
fix-cost-retry = 控制器被拒绝后会逐渐拉长重试间隔，因此 Pod 可能要过几分钟才出现。
fix-ask-more = 如果不只要求每个 Pod 都有节点，请指明工作负载，并给出 --expect 或 --rollout 等事件。
fix-unavailable-more = 让滚动更新在已有 Pod 等待的情况下仍能先停掉一个运行中的 Pod（maxUnavailable: { $most }）
fix-restart = 删除仍沿用旧规则的运行中 Pod
fix-quota = 把资源配额 { $name } 提高到 { $limits }
