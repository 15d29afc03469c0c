//! Input past a limit is refused without being held or expanded.

use std::io::{Read, Write, repeat};

use crate::{pod_with, read_bytes, refusal};

#[test]
fn an_endless_object_or_line_is_refused() {
    for start in ["{\"a\": \"", "a: "] {
        let said = read_bytes(start.as_bytes().chain(repeat(b'x'))).unwrap_err();
        assert!(said.starts_with("in:1: this object or line is longer than 16 MiB"), "{said}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let deep = format!("{}{}", "[".repeat(150), "]".repeat(150));
    let chained: String = (1..150).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    for text in [format!("{{\"a\": {deep}}}"), pod_with(&format!("a: {deep}")), format!("a0: &a0 x\n{chained}")] {
        assert!(refusal(&text).contains("nested more than 100 levels"), "{text}");
    }
    assert!(refusal(&"[".repeat(100_000)).contains("nested more than 100 levels"));
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels: String = (1..12)
        .map(|level| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(",")))
        .collect();
    assert!(refusal(&format!("kind: Pod\na0: &a0 x\n{levels}")).contains("aliases expand to more than 64 MiB"));
}

#[test]
fn a_gzip_bomb_is_refused() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(format!("{{\"kind\": \"Secret\"}}{}", " ".repeat(1 << 20)).as_bytes()).unwrap();
    let said = read_bytes(&member.finish().unwrap().repeat(10_000)[..]).unwrap_err();
    assert!(said.contains("expands to more than 200 times"), "{said}");
}

#[test]
fn too_many_objects_are_refused() {
    let said = read_bytes("---\nkind: Pod\n".repeat(800_001).as_bytes()).unwrap_err();
    assert!(said.starts_with("in:1600001: ") && said.contains("800000"), "{said}");
}

#[test]
fn too_many_replicas_are_refused() {
    let said = refusal("kind: Deployment\nmetadata: {name: a}\nspec:\n  replicas: 2000000000\n");
    assert!(said.starts_with("in:4: Deployment/a: spec.replicas: 2000000000 is above podfit's limit"), "{said}");
}
