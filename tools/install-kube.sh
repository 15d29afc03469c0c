#!/usr/bin/env bash
# Installs etcd, the Kubernetes control plane and kubectl from conda-forge, with micromamba.
#
#     tools/install-kube.sh [VERSION [FOLDER]]
#
# The programs go to FOLDER/bin. The default folder is where the tests look for them.
set -euo pipefail

version=${1:-1.34.3}
folder=${2:-$(dirname "$0")/../.kube-bin}

if [[ -x $folder/bin/kube-apiserver && $("$folder/bin/kube-apiserver" --version) == *"v$version"* ]]; then
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed: https://mamba.readthedocs.io" >&2
    exit 1
fi
micromamba create --yes --quiet --prefix "$(realpath -m "$folder")" --channel conda-forge \
    "kubernetes-server=$version" "kubernetes-client=$version" etcd
