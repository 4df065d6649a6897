//! Types that every layer shares, and the user's private directories.

pub mod content;
pub mod digest;
pub mod discovery;
pub mod error;
pub mod files;
#[cfg(test)]
pub mod fuzzing;
pub mod helper;
pub mod home;
pub mod keys;
pub mod ledger;
pub mod limits;
pub mod manifest;
pub mod notices;
pub mod os;
pub mod outline;
pub mod repository;
pub mod text;
pub mod threads;
