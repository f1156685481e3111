fn main() -> std::process::ExitCode {
    stairwell::cli::main()
}
