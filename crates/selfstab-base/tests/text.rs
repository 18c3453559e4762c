//! Every form in which a text is saved reads the same.

use selfstab_base::text::decode;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_saved_form_decodes_to_the_same_text() {
    let text = String::from("# Données, 𝑘 états\nvar x in 0..1 # x ≠ 0\n");
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [
        text.clone().into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(decode(&bytes).unwrap(), text);
    }
    assert_eq!(decode(b"# \x93Donn\xe9es\x94\x85\x9f\r\n").unwrap(), "# “Données”…Ÿ\n");
    assert_eq!(decode(b"").unwrap(), "");
}

#[test]
fn western_names_in_a_legacy_file_keep_their_letters() {
    let names = "José Zoë Müller Søren Åsa François Núñez João Þór Guðrún Œdipe Šárka Žižek Chloé \
                 Noël Anaïs Gößling Ærø Ángel Inês Íñigo Òscar Jürgen Päivi Günther Loïc Eyþór Ça";
    for one in names.split(' ') {
        for other in names.split(' ').chain(["ann"]) {
            let text = format!("{one} {other}\nbob, {one}\n");
            assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(&text).0).unwrap(), text);
        }
    }
}

#[test]
fn what_is_not_text_is_refused() {
    let refusal = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
    assert!(refusal(b"\x7fELF\x02\x01\x01\0\0").contains("binary"));
    for unmarked in [u16::to_le_bytes, u16::to_be_bytes] {
        assert!(refusal(&utf16("ring é", unmarked)).contains("UTF-16 without a byte order mark"));
    }
    for unit in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes = Vec::from_iter("\u{feff}ring é".chars().map(u32::from).flat_map(unit));
        assert!(refusal(&bytes).contains("UTF-32"));
    }
    for bytes in [&b"\xff\xfea\0b"[..], b"\xff\xfe\0\xd8a\0", b"\xef\xbb\xbfa\xe9"] {
        assert!(refusal(bytes).contains("damaged"));
    }
}
