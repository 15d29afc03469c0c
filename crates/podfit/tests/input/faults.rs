//! A server that pages, pushes back, stalls and dies.

use std::sync::{Arc, Mutex};

use podfit_testkit::{ControlPlane, Fault, Outcome, Proxy};

use crate::{CLUSTER, FRAGMENTED, pod, verdicts, why};

/// Asks through a proxy. `fault` gets the number of each request for a later page of pods.
/// Also returns all requests.
fn ask(
    cluster: &ControlPlane,
    timeout: &str,
    fault: impl Fn(usize) -> Fault + Send + 'static,
) -> (Outcome, Vec<String>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let seen = requests.clone();
    let proxy = Proxy::start(cluster, cluster.kubeconfig(), move |request| {
        let mut seen = seen.lock().unwrap();
        seen.push(request.to_owned());
        if is_later_page(request) {
            fault(seen.iter().filter(|request| is_later_page(request)).count())
        } else {
            Fault::None
        }
    });
    let outcome =
        why(&["--kubeconfig", proxy.kubeconfig(), "--chunk-size", "2", "--request-timeout", timeout, "-f", FRAGMENTED]);
    (outcome, requests.lock().unwrap().clone())
}

fn is_later_page(request: &str) -> bool {
    request.contains("/pods?") && request.contains("continue=")
}

#[test]
fn an_answer_rests_on_whole_lists_or_there_is_none() {
    let Some(cluster) = ControlPlane::start() else { return };
    cluster.load_file(CLUSTER);
    cluster.load_objects((0..4).map(|index| pod("lab", &format!("pending-{index}"), "1")));
    let expected = verdicts(&why(&["--kubeconfig", cluster.kubeconfig(), "--chunk-size", "0", "-f", FRAGMENTED]));

    let (paged, requests) = ask(&cluster, "60s", |_| Fault::None);
    assert_eq!(verdicts(&paged), expected);
    assert_eq!(requests.iter().filter(|request| is_later_page(request)).count(), 3);
    assert!(requests.iter().all(|request| request.starts_with("GET ") && !request.contains("secrets")), "{requests:?}");

    for once in [Fault::Status(429), Fault::Status(410), Fault::Status(503), Fault::CutAfter(300), Fault::Hang] {
        let (outcome, _) = ask(&cluster, "5s", move |page| if page == 2 { once } else { Fault::None });
        assert_eq!(verdicts(&outcome), expected, "{once:?}");
    }
    assert_eq!(verdicts(&ask(&cluster, "60s", |_| Fault::Status(410)).0), expected);

    let (dead, _) = ask(&cluster, "60s", |page| if page == 1 { Fault::CutAfter(300) } else { Fault::Drop });
    let dead = dead.exits(2);
    assert!(dead.stdout.is_empty() && dead.stderr.contains("cannot list pods"), "{dead:?}");

    let lacking = |request: &str| if request.contains("/policy/") { Fault::Status(404) } else { Fault::None };
    let proxy = Proxy::start(&cluster, cluster.kubeconfig(), lacking);
    assert!(
        why(&["--kubeconfig", proxy.kubeconfig()]).json()["assumptions"].to_string().contains("poddisruptionbudgets")
    );

    cluster.kill_api_server();
    assert!(why(&["--kubeconfig", cluster.kubeconfig()]).exits(2).stderr.contains("cannot reach the cluster"));
}
