taint-not-ready = 未就绪
taint-starting = 仍在启动
taint-unreachable = 无法访问
taint-cordoned = 已被封锁
taint-pressure = 内存、磁盘或 PID 紧张
taint-control-plane = 专供控制平面使用
taint-system-only = 专供系统 Pod 使用
