//! Large allocations, which give an error if there is no room for them.

use bytemuck::Zeroable;

use crate::error::{Error, Result};

/// A list of zeros. `what` names it in the error.
pub(crate) fn zeroed<T: Zeroable>(what: &str, length: usize) -> Result<Vec<T>> {
    let bytes = (length as u64).saturating_mul(size_of::<T>() as u64);
    bytemuck::try_zeroed_vec(length).map_err(|()| no_room(what, bytes))
}

/// Makes room in a list for this many more.
pub(crate) fn reserve<T>(what: &str, list: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = (list.len() as u64 + more as u64) * size_of::<T>() as u64;
    list.try_reserve(more).map_err(|_| no_room(what, bytes))
}

/// Fails if the system would now refuse this much. It touches no page, so it takes no time.
pub(crate) fn require_room(what: &str, bytes: u64) -> Result<()> {
    // WebAssembly never gives memory back.
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    // The optimiser would drop an allocation that is never used.
    std::hint::black_box(probe);
    reserved.map_err(|_| no_room(what, bytes))
}

fn no_room(what: &str, bytes: u64) -> Error {
    Error::OutOfMemory(format!("there is no room for {what} ({} MiB)", bytes.div_ceil(1 << 20)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_any_machine_has_is_an_error() {
        let expected = "out of memory: there is no room for the sea (4398046511104 MiB)";
        assert_eq!(zeroed::<u32>("the sea", 1 << 60).unwrap_err().to_string(), expected);
        assert_eq!(require_room("the sea", 1 << 62).unwrap_err().to_string(), expected);
        assert_eq!(zeroed::<u32>("a cup", 3).unwrap(), [0; 3]);
        require_room("a cup", 1 << 20).unwrap();
    }
}
