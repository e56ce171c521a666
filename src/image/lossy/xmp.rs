//! An image's notes as an XMP packet, whose one property holds them as a JSON object.

use std::collections::BTreeMap;

use crate::image::Metadata;

const OPEN: &str = "<rayfront:notes>";
const CLOSE: &str = "</rayfront:notes>";

pub(super) fn packet(metadata: &Metadata) -> Vec<u8> {
    let notes: serde_json::Value = metadata.attributes().collect();
    // With these in JSON's escapes, the text needs none of XML's.
    let notes =
        notes.to_string().replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e");
    let packet = format!(
        "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">\
         <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\
         <rdf:Description rdf:about=\"\" xmlns:rayfront=\"urn:rayfront:1/\">\
         {OPEN}{notes}{CLOSE}</rdf:Description></rdf:RDF></x:xmpmeta>"
    );
    packet.into_bytes()
}

/// Empty for a packet of another program's.
pub(super) fn notes_in(packet: &[u8]) -> Metadata {
    let read = || -> Option<BTreeMap<String, String>> {
        let (_, rest) = str::from_utf8(packet).ok()?.split_once(OPEN)?;
        serde_json::from_str(rest.split_once(CLOSE)?.0).ok()
    };
    Metadata::from_attributes(read().into_iter().flatten())
}
