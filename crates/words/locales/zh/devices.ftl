devices-claim-missing = ResourceClaim { $claim } 不存在
devices-claim-deleting = ResourceClaim { $claim } 正在被删除
devices-template-missing = ResourceClaimTemplate { $template } 不存在

devices-title-request = { $claim } 的设备请求 { $request }
devices-title-claim = 资源申领 { $claim }
devices-title-together = 全部设备请求之和

devices-no-class = DeviceClass { $class } 不存在
devices-too-many-consumers = 使用 { $claim } 的 Pod 数已达上限
devices-elsewhere = { $claim } 已在 { $nodes } 上分得设备
devices-nowhere = { $claim } 已分得设备，但没有节点能访问它们
devices-none-of-class = 没有请求 { $request } 所需的 { $class } 类设备
devices-none-selected = 没有 { $class } 类设备满足请求 { $request } 的选择算符
devices-too-few = 请求 { $request } 需要 { $needed } 个设备，只有 { $matching } 个匹配
devices-too-few-free = 请求 { $request } 需要 { $needed } 个设备，{ $matching } 个中有 { $free } 个空闲
devices-no-agreement = 请求 { $request } 找不到 { $needed } 个 { $attributes } 相同的空闲设备
devices-together = 请求 { $requests } 各自都能满足，但不能同时满足
devices-held = { $shortfall }，占用者：{ $holders }
devices-nor = { $first }；{ $next }
devices-gave-up = podfit 搜索 { $steps } 步仍未找到设备，已放弃；kube-scheduler 可能找到，也可能超时
devices-error = 分配设备时出错：{ $error }

devices-assume-old = 资源申领在每个节点上都能满足；podfit 不为 Kubernetes { $version } 分配设备。
devices-assume-met = 运行中 Pod 的资源申领在每个节点上都能满足，尽管输入中 { $missing }。
devices-assume-extended = 在未公布 { $resource } 的节点上，DeviceClass 都能提供该资源；这些设备不计数。
devices-assume-fields = 未对设备和资源申领的以下字段建模：{ $fields }。
devices-assume-selector = podfit 无法求值以下选择算符，视为所有设备都满足：{ $selector }
devices-assume-no-slices = 没有驱动发布设备：输入中没有 ResourceSlice。

devices-on = { $more ->
    [0] 在 { $node } 上，{ $detail }
   *[other] 在 { $node } 上（另有 { $more } 个节点类似），{ $detail }
  }
