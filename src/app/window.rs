pub(super) fn run(args: &super::Args) -> super::Outcome {
    super::headless::without_display(args)
}
