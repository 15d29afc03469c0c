scheduler-cannot-start = 调度器无法启动：{ $cause }
scheduler-cannot-listen = 无法监听 { $address }：{ $cause }。请用 --listen 另选地址
scheduler-no-kubeconfig = 没有可调度的集群：请指定 --kubeconfig，或在 Pod 中运行 podfit
scheduler-no-server = API 服务器没有响应：{ $cause }
scheduler-no-profile = 调度器配置文件中没有名为 { $name } 的调度配置；--name 可以是 { $known }
scheduler-list-denied = 无权列出 { $kind }；deploy/scheduler-rbac.yaml 授予了调度器所需的权限：{ $cause }
scheduler-lease-denied = 无法使用租约 { $lease }；请参照 deploy/scheduler-rbac.yaml 授权，或指定 --lease-namespace 或 --no-leader-election：{ $cause }
scheduler-lease-lost = 已失去租约 { $lease }，因此停止运行，以便由其他副本调度
scheduler-may-not-evict = --preempt 需要删除 Pod 的权限；deploy/scheduler-rbac-preempt.yaml 授予了该权限

scheduler-unsupported = podfit 不会调度此 Pod：{ $need }
scheduler-needs-devices = 它带有资源申领（{ $claim }），而 podfit 不分配设备。请换用其他 schedulerName 重新创建。
scheduler-needs-gang = 它属于一个调度组，而 podfit 逐个调度 Pod。请换用其他 schedulerName 重新创建。
scheduler-needs-config = 调度器配置要求使用 { $name }，而 podfit 无法运行这个扩展程序或插件。
scheduler-could-preempt = { $cause }驱逐优先级较低的 Pod 可以腾出空间，但此调度器未启用 --preempt。
scheduler-cause = 原因：{ $cause }
