//! The `brakebench` command.

fn main() -> std::process::ExitCode {
    brakebench::cli::main()
}
