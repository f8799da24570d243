//! What the crate writes, read back as its users' tools would.

mod charts;
mod data;
mod folder;
mod grid;
mod made_up;
mod pages;
mod words;

/// The text of a well-formed XML document.
fn text_of(xml: &str) -> String {
    let document = roxmltree::Document::parse(xml).expect("well-formed XML");
    let texts = document.descendants().filter(|node| node.is_text());
    texts.filter_map(|node| node.text()).collect()
}
