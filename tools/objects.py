"""Kubernetes objects as dictionaries: their names, their API paths and the files that hold them."""

import json
from pathlib import Path
from typing import Any

Object = dict[str, Any]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"

# Kinds in the order in which they must be created, with their plurals.
CLUSTER_SCOPED = {
    "Namespace": "namespaces",
    "PriorityClass": "priorityclasses",
    "RuntimeClass": "runtimeclasses",
    "Node": "nodes",
    "CSIDriver": "csidrivers",
    "CSINode": "csinodes",
    "StorageClass": "storageclasses",
    "PersistentVolume": "persistentvolumes",
    "DeviceClass": "deviceclasses",
    "ResourceSlice": "resourceslices",
    "VolumeAttachment": "volumeattachments",
    "ClusterRole": "clusterroles",
    "ClusterRoleBinding": "clusterrolebindings",
}
PLURALS = {
    **CLUSTER_SCOPED,
    "ServiceAccount": "serviceaccounts",
    "Role": "roles",
    "RoleBinding": "rolebindings",
    "CSIStorageCapacity": "csistoragecapacities",
    "PersistentVolumeClaim": "persistentvolumeclaims",
    "ResourceClaim": "resourceclaims",
    "ResourceClaimTemplate": "resourceclaimtemplates",
    "ConfigMap": "configmaps",
    "Secret": "secrets",
    "LimitRange": "limitranges",
    "ResourceQuota": "resourcequotas",
    "Service": "services",
    "PodDisruptionBudget": "poddisruptionbudgets",
    "ReplicaSet": "replicasets",
    "ReplicationController": "replicationcontrollers",
    "Pod": "pods",
    "Deployment": "deployments",
    "StatefulSet": "statefulsets",
    "DaemonSet": "daemonsets",
    "Job": "jobs",
    "CronJob": "cronjobs",
}


def namespace_of(obj: Object) -> str:
    return str(obj["metadata"].get("namespace", "default"))


def full_name(obj: Object) -> str:
    return f"{namespace_of(obj)}/{obj['metadata']['name']}"


def collection_path(obj: Object) -> str:
    root = "/api/v1" if obj["apiVersion"] == "v1" else f"/apis/{obj['apiVersion']}"
    scope = "" if obj["kind"] in CLUSTER_SCOPED else f"/namespaces/{namespace_of(obj)}"
    return f"{root}{scope}/{PLURALS[obj['kind']]}"


def object_path(obj: Object) -> str:
    return f"{collection_path(obj)}/{obj['metadata']['name']}"


def parse_objects(text: str) -> list[Object]:
    """Reads JSON or a YAML stream, and opens Lists."""
    if text.lstrip().startswith('{"') or text.startswith("{\n"):
        documents = [json.loads(text)]
    else:
        import yaml

        documents = [document for document in yaml.safe_load_all(text) if document]
    return [obj for document in documents for obj in document.get("items", [document])]


def read_objects(path: Path) -> list[Object]:
    return parse_objects(path.read_text())
