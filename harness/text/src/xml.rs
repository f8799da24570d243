//! An XML document as a tree of elements, read without recursion.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::{Error, Origin};

/// Far more than FMI or MDF use. Dropping a deeper tree could overflow the stack.
const MAX_DEPTH: usize = 64;

/// One element.
#[derive(Debug, Default)]
pub struct Element {
    /// Its tag, without any namespace.
    pub name: String,
    /// The elements within it.
    pub children: Vec<Self>,
    /// The text directly within it.
    pub text: String,
    /// The byte of the document at which it begins.
    pub offset: usize,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// The root of the document that `source` holds.
    pub fn parse(source: &Origin) -> Result<Self, Error> {
        let (mut reader, mut open) = (Reader::from_str(source.text()), Vec::<Self>::new());
        reader.config_mut().expand_empty_elements = true;
        loop {
            let offset = reader.buffer_position() as usize;
            let invalid = |cause: &dyn std::fmt::Display| {
                (source.at(offset)).error(format!("it is not valid XML: {cause}"))
            };
            let event = reader.read_event().map_err(|cause| invalid(&cause))?;
            let text = match event {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(source.error(format!("it nests more than {MAX_DEPTH} deep")));
                }
                Event::Start(tag) => {
                    open.push(Self::opened(&tag, offset).map_err(|cause| invalid(&cause))?);
                    continue;
                }
                Event::End(_) => {
                    let closed = open.pop().expect("the reader matches the tags");
                    match open.last_mut() {
                        Some(parent) => parent.children.push(closed),
                        None => return Ok(closed),
                    }
                    continue;
                }
                Event::Eof => return Err(invalid(&"it ends before its root element does")),
                Event::Text(text) => String::from_utf8_lossy(&text).into_owned(),
                Event::CData(text) => String::from_utf8_lossy(&text).into_owned(),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", String::from_utf8_lossy(&name));
                    let text = quick_xml::escape::unescape(&reference);
                    text.map_err(|cause| invalid(&cause))?.into_owned()
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &text;
            }
        }
    }

    fn opened(tag: &BytesStart<'_>, offset: usize) -> quick_xml::Result<Self> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes = tag.attributes().map(|attribute| {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            Ok((text(attribute.key.as_ref()), value.into_owned()))
        });
        Ok(Self {
            name: text(tag.local_name().as_ref()),
            offset,
            attributes: attributes.collect::<quick_xml::Result<_>>()?,
            ..Self::default()
        })
    }

    /// The value of an attribute.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(own, _)| own == name)?;
        Some(value)
    }

    /// The children with this tag.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first of them.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Element, String> {
        Element::parse(&Origin::of_text("a.xml".as_ref(), text.into()))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn references_are_resolved_and_faults_name_their_line() {
        let root =
            parse("<?xml version='1.0'?><x:a k='1 &lt; 2'><!-- <b> --><b/><c>&#176;/s</c></x:a>")
                .unwrap();
        assert_eq!(
            (root.name.as_str(), root.attribute("k")),
            ("a", Some("1 < 2"))
        );
        assert_eq!(
            (root.children.len(), root.child("c").unwrap().text.as_str()),
            (2, "°/s")
        );
        assert!(parse("<a>\n<b></a>").unwrap_err().starts_with("a.xml:2"));
        assert!(parse("<a><b>").unwrap_err().contains("ends before"));
        assert!(parse("</a>").unwrap_err().contains("not valid XML"));
        assert!(
            parse(&"<a>".repeat(1_000_000))
                .unwrap_err()
                .contains("64 deep")
        );
    }
}
