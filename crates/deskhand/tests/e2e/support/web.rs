//! A web server on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

/// Serves what `answer` gives for each path: a status with any headers, and a body. Returns the URL.
pub fn serve(answer: impl Fn(&str) -> (&'static str, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { continue };
            let (status, body) = answer(path);
            let _ = write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n")
                .and_then(|()| stream.write_all(&body));
        }
    });
    url
}
