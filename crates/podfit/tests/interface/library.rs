use podfit::{Cluster, Verdict};
use podfit_testkit::example;
use serde_json::json;

use crate::{STORIES, run};

fn story(name: &str) -> Cluster {
    Cluster::from_files(["cluster", "asked"].map(|file| example(&format!("{name}/{file}.yaml")))).unwrap()
}

#[test]
fn the_library_answers_as_the_command_does_however_often_it_is_asked() {
    for name in STORIES {
        let printed = run(&format!("why -o json -f examples/{name}/cluster.yaml -f examples/{name}/asked.yaml")).json();
        let pods = printed["pods"].as_array().unwrap().iter();
        let wanted: Vec<_> = pods
            .map(|pod| json!([pod["namespace"], pod["name"], pod["verdict"], pod["node"], pod["message"]]))
            .collect();
        let mut cluster = story(name);
        for _ in 0..2 {
            let answer = cluster.why_pending().unwrap();
            let found = answer.pods().iter().map(|pod| {
                json!([
                    pod.namespace(),
                    pod.name(),
                    format!("{:?}", pod.verdict()).to_lowercase(),
                    pod.node(),
                    pod.message()
                ])
            });
            assert_eq!(found.collect::<Vec<_>>(), wanted, "{name}");
            assert_eq!(json!(answer.assumptions()), printed["assumptions"], "{name}");
        }
    }
}

#[test]
fn a_target_is_looked_for_in_its_namespace() {
    let mut cluster = story("pool-scaled");
    let answer = cluster.why("lab", "deploy/demo").unwrap();
    assert_eq!(answer.pods()[0].verdict(), Verdict::Unschedulable);
    assert!(answer.pods()[0].causes()[0].contains("lab.example.com/eligible=true"));
    assert!(cluster.why("default", "deploy/demo").is_err());
}

#[test]
fn errors_say_where_and_can_cross_threads() {
    let error = |text| {
        Box::<dyn std::error::Error + Send + Sync>::from(Cluster::from_text("a.yaml", text).unwrap_err()).to_string()
    };
    assert!(
        error("apiVersion: v1\nkind: Node\nmetadata: {name: a}\nspec: {unschedulable: 7}").starts_with("a.yaml:4: ")
    );
    assert_eq!(error("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}"), "the input has no nodes");
}
