# Only for `podfit scheduler --preempt`: lets it delete any pod.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podfit-scheduler-preempt
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: podfit-scheduler-preempt
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podfit-scheduler-preempt}
subjects:
  - {kind: ServiceAccount, name: podfit-scheduler, namespace: kube-system}
