//! One file a command: its flags, and what it calls.

pub mod cache;
pub mod check;
pub mod communities;
pub mod data;
pub mod embed;
pub mod eval;
pub mod generate;
pub mod info;
pub mod init;
pub mod plot;
pub mod predict;
pub mod report;
pub mod roles;
pub mod run;
pub mod similar;
pub mod split;
pub mod submit;
pub mod walk;
