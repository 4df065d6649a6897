//! Tests of the real binary and the library, with components built from source.

mod asking;
mod authoring;
mod broken_files;
mod clients;
mod command_line;
mod commands;
mod config;
mod conformance;
mod connect;
mod conversations;
mod crashes;
mod differential;
mod examples;
mod grants;
mod history;
mod hot_reload;
mod http;
mod library;
mod limits;
mod mcp;
mod network;
mod paths;
mod secrets;
mod support;
mod transactions;
mod typed;
