fn main() -> std::process::ExitCode {
    dmdx::main()
}
