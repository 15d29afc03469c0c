apiVersion: v1
kind: Node
metadata: {name: h100-1, labels: {kubernetes.io/hostname: h100-1}}
status:
  allocatable: {cpu: '32', memory: 256Gi, pods: '110'}
  nodeInfo: {kubeletVersion: v1.34.3}
---
apiVersion: v1
kind: Node
metadata: {name: t4-1, labels: {kubernetes.io/hostname: t4-1}}
status:
  allocatable: {cpu: '8', memory: 32Gi, pods: '110'}
  nodeInfo: {kubeletVersion: v1.34.3}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec:
  selectors:
  - cel: {expression: device.driver == "gpu.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: h100-1}
spec:
  driver: gpu.example.com
  nodeName: h100-1
  pool: {name: h100-1, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
  - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: t4-1}
spec:
  driver: gpu.example.com
  nodeName: t4-1
  pool: {name: t4-1, generation: 1, resourceSliceCount: 1}
  devices:
  - {name: gpu-0, capacity: {memory: {value: 16Gi}}}
