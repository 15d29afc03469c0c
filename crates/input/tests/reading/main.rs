#![allow(clippy::unwrap_used)]

#[test]
fn fields_know_their_lines() {
    let yaml = "# web\nkind: Pod\nmetadata: &m {name: a}\nspec:\n  containers:\n  - name: c\n    image: i\n  nodeSelector:\n    a/b: c\n---\n---\nkind: Node\nmetadata: *m\nspec:\n";
    let intake = podfit_input::read_text("web.yaml", yaml).unwrap();
    let origin = &intake.objects.pods.get("default", "a").unwrap().metadata.origin;
    let lines = ["", "/spec/nodeSelector", "/spec/nodeSelector/a~1b", "/spec/containers/0/resources"];
    assert_eq!(lines.map(|pointer| origin.locate(pointer).unwrap().line), [2, 8, 9, 6]);
    assert!(intake.objects.nodes.named("a").is_some());
}

#[test]
fn every_example_loads() {
    let intake = podfit_input::read_files([concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")]).unwrap();
    assert!(intake.objects.nodes.len() > 100);
}
