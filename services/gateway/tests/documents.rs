//! The generated documents under `docs` are what the code says.

use std::{fs, path::Path};

#[test]
fn no_document_has_drifted_from_the_code() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for (name, text) in tollgate_gateway::documents() {
        let path = docs.join(name);
        if std::env::var_os("TOLLGATE_UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|stored| stored == text),
            "docs/{name} is out of date; run `TOLLGATE_UPDATE_DOCS=1 cargo test --workspace --test documents`"
        );
    }
}
