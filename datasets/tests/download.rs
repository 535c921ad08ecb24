//! Downloads from a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use tne_datasets::{RemoteFile, entries, sha256};

const CONTENT: &str = "1 2\n2 3\n";

/// A file whose server answers one request with `body`, having promised `length` bytes.
fn served(body: &'static str, length: usize) -> RemoteFile {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/edges.txt", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        BufReader::new(&socket).lines().find(|line| line.as_ref().is_ok_and(String::is_empty));
        write!(socket, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    });
    RemoteFile { file: "edges.txt".into(), url, sha256: sha256(CONTENT) }
}

#[test]
fn a_download_is_kept_and_a_damaged_copy_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("edges.txt"), "1 2").unwrap();
    let file = served(CONTENT, CONTENT.len());
    for _ in 0..2 {
        assert_eq!(std::fs::read_to_string(file.fetch(None, folder.path()).unwrap()).unwrap(), CONTENT);
    }
}

#[test]
fn failures_are_explained_and_leave_nothing() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let unreachable = RemoteFile {
        file: "edges.txt".into(),
        url: format!("http://{closed}/edges.txt"),
        sha256: sha256(CONTENT),
    };
    for (file, cause) in [
        (unreachable, "refused"),
        (served("3 4\n", 4), "checksum"),
        (served("1 2\n", CONTENT.len()), "can't download"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let error = format!("{:#}", file.fetch(None, folder.path()).unwrap_err());
        assert!(error.contains(cause) && error.contains("TNE_DATA_DIR"), "{error}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn every_entry_has_a_credit_an_address_and_a_checksum() {
    assert_eq!(entries().len(), 16);
    assert!(entries().iter().all(|entry| !entry.credit.is_empty()
        && entry.graph.url.starts_with("https://")
        && entry.graph.sha256.len() == 64));
}
