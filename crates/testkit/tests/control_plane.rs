#![allow(clippy::unwrap_used)]

use podfit_testkit::{ControlPlane, Fault, Outcome, Proxy};

#[test]
fn a_limited_user_and_a_faulty_proxy_see_the_same_server() {
    let Some(cluster) = ControlPlane::start() else { return };
    cluster.load_file("examples/pool-scaled/cluster.yaml");
    let get = |kubeconfig: &str, path: &str| {
        Outcome::of(cluster.command("kubectl").args(["--kubeconfig", kubeconfig, "get", "--raw", path]))
    };

    let nobody = cluster.service_account("default", "nobody");
    assert!(get(&nobody, "/api/v1/nodes").stderr.contains("forbidden"));

    let proxy = Proxy::start(&cluster, cluster.kubeconfig(), |request| match request {
        "GET /api/v1/pods" => Fault::Status(410),
        "GET /api/v1/namespaces" => Fault::CutAfter(600),
        _ => Fault::None,
    });
    assert!(get(proxy.kubeconfig(), "/api/v1/pods").stderr.contains("Expired"));
    assert!(get(proxy.kubeconfig(), "/api/v1/namespaces").stderr.contains("EOF"));

    cluster.restart_api_server();
    assert_eq!(get(proxy.kubeconfig(), "/api/v1/nodes").exits(0).json()["items"].as_array().unwrap().len(), 5);
}
