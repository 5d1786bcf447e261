//! A static file server for localhost, which is a secure context and so may use WebGPU.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Component, Path, PathBuf};
use std::thread;

/// Serves `folder` from a background thread. Port 0 picks a free one. Returns the address.
///
/// # Errors
///
/// If the port is in use.
pub fn serve(folder: PathBuf, port: u16) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let address = format!("http://{}/", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let folder = folder.clone();
            // A browser that hangs up early is no concern of the server's.
            thread::spawn(move || respond(&folder, &stream).ok());
        }
    });
    Ok(address)
}

fn respond(folder: &Path, mut stream: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(stream.take(64 << 10)).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let file = head.first().and_then(|request| requested_file(request));
    let found =
        file.and_then(|file| Some((std::fs::read(folder.join(file)).ok()?, media_type(file))));
    let (status, (body, media_type)) = match found {
        Some(found) => ("200 OK", found),
        None => ("404 Not Found", (b"not found\n".to_vec(), "text/plain")),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\
         Cache-Control: no-cache\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}

/// The file that a request line asks for, unless it lies outside the folder.
fn requested_file(request: &str) -> Option<&Path> {
    let name = request.strip_prefix("GET /")?.split([' ', '?']).next()?;
    let file = Path::new(if name.is_empty() { "index.html" } else { name });
    file.components().all(|part| matches!(part, Component::Normal(_))).then_some(file)
}

fn media_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}

#[test]
fn only_files_inside_the_folder_are_served() {
    assert_eq!(requested_file("GET /?view=cloth HTTP/1.1"), Some(Path::new("index.html")));
    assert_eq!(requested_file("GET /a/b.js HTTP/1.1"), Some(Path::new("a/b.js")));
    for refused in ["GET /../a HTTP/1.1", "GET //a HTTP/1.1", "PUT /a HTTP/1.1", ""] {
        assert_eq!(requested_file(refused), None);
    }
}
