taint-not-ready = not Ready
taint-starting = still starting
taint-unreachable = unreachable
taint-cordoned = cordoned
taint-pressure = short of memory, disk or process ids
taint-control-plane = kept for the control plane
taint-system-only = kept for system pods
