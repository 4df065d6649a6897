pub mod faults {
    pub fn strike() -> std::io::Result<()> {
        Ok(())
    }
}
