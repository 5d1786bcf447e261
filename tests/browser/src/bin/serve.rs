//! `serve FOLDER PORT`: serves a folder on localhost until interrupted.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = std::env::args().skip(1);
    let (Some(folder), Some(Ok(port))) = (args.next(), args.next().map(|port| port.parse())) else {
        eprintln!("usage: serve FOLDER PORT");
        return ExitCode::from(2);
    };
    match browser::serve(folder.into(), port) {
        Ok(address) => eprintln!("serving on {address}"),
        Err(error) => {
            eprintln!("error: cannot serve on port {port}: {error}");
            return ExitCode::FAILURE;
        }
    }
    loop {
        std::thread::park();
    }
}
