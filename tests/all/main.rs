//! Tests of the real binary and the library, with components built from source.

mod broken_files;
mod clients;
mod command_line;
mod commands;
mod config;
mod crashes;
mod differential;
mod examples;
mod grants;
mod history;
mod hot_reload;
mod library;
mod limits;
mod mcp;
mod network;
mod paths;
mod secrets;
mod support;
mod transactions;
