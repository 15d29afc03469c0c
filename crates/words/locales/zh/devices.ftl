devices-not-modelled = 资源申领 { $claim } 在所有节点上都能满足；podfit 不分配设备。
