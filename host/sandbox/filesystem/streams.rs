//! File streams. They are always ready, because each operation is done by the time it returns.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::Opened;
use super::types::error_code;
use crate::workspace::FsError;

/// `write-zeroes` allocates this much at a guest's word.
const WRITE_PERMIT: usize = 1 << 20;

pub struct FileStream {
    pub file: Arc<Opened>,
    /// `None` appends.
    pub offset: Option<u64>,
}

impl FileStream {
    fn advance(&mut self, bytes: usize) {
        self.offset = self.offset.map(|offset| offset.saturating_add(bytes as u64));
    }
}

fn failed(error: FsError) -> StreamError {
    StreamError::LastOperationFailed(error_code(error).into())
}

#[wasmtime_wasi::async_trait]
impl InputStream for FileStream {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let offset = self.offset.unwrap_or(0);
        let bytes = self.file.with(|access, file| access.read(file, offset, size as u64)).map_err(failed)?;
        if bytes.is_empty() && size > 0 {
            return Err(StreamError::Closed);
        }
        self.advance(bytes.len());
        Ok(bytes.into())
    }

    async fn blocking_read(&mut self, size: usize) -> StreamResult<Bytes> {
        self.read(size)
    }
}

#[wasmtime_wasi::async_trait]
impl OutputStream for FileStream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.file.with(|access, file| access.write(file, self.offset, &bytes)).map_err(failed)?;
        self.advance(bytes.len());
        Ok(())
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.write(bytes)
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_PERMIT)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for FileStream {
    async fn ready(&mut self) {}
}
