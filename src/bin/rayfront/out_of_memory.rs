//! Turns a crash for lack of memory into an error message. The library reports the large allocations
//! that fail. Any other failure aborts or panics, and a graphics driver just follows a null pointer.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// With less address space left than this, that is taken to be the cause of a crash.
const MARGIN: usize = 128 << 20;
const CRASHES: [libc::c_int; 3] = [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS];

static WAS_REFUSED: AtomicBool = AtomicBool::new(false);
/// Made in advance, since nothing can be allocated by the time that it is needed.
static MESSAGE: OnceLock<String> = OnceLock::new();
static EARLIER_ACTIONS: OnceLock<[libc::sigaction; CRASHES.len()]> = OnceLock::new();

#[global_allocator]
static ALLOCATOR: Watched = Watched;

/// The system's allocator, with a note of whether it has ever refused.
struct Watched;

fn noted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        WAS_REFUSED.store(true, Ordering::Relaxed);
    }
    memory
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        noted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        noted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Call it before any thread is started.
pub fn explain_crashes() {
    let advice = "try a smaller --size or scene, or give the program more memory";
    let limit = limit().map(|limit| format!("; {limit}")).unwrap_or_default();
    MESSAGE.get_or_init(|| format!("error: out of memory: {advice}{limit}\n"));
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        exit_if_short();
        usual_hook(panic);
    }));
    // SAFETY: all zeros is a valid `sigaction`, and the handler makes only system calls.
    EARLIER_ACTIONS.get_or_init(|| {
        CRASHES.map(|signal| unsafe {
            let [mut action, mut earlier] = std::mem::zeroed::<[libc::sigaction; 2]>();
            action.sa_sigaction = on_crash as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, &mut earlier);
            earlier
        })
    });
}

/// Any limit that `ulimit` or a scheduler has set, in words.
pub fn limit() -> Option<String> {
    [(libc::RLIMIT_AS, 'v'), (libc::RLIMIT_DATA, 'd')].into_iter().find_map(|(resource, flag)| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it writes only to `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        let mebibytes = (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur >> 20)?;
        Some(format!("this process is limited to {mebibytes} MiB (ulimit -{flag})"))
    })
}

/// A crash with another cause happens again once this returns, and then goes its usual way.
extern "C" fn on_crash(signal: libc::c_int) {
    exit_if_short();
    let earlier = CRASHES.iter().zip(EARLIER_ACTIONS.get().into_iter().flatten());
    for (&signal, action) in earlier.filter(|(crash, _)| **crash == signal) {
        // SAFETY: the action is one that the system gave us.
        unsafe { libc::sigaction(signal, action, std::ptr::null_mut()) };
    }
    // Unlike a fault, this may have come from another process.
    if signal == libc::SIGABRT {
        // SAFETY: it touches no memory.
        unsafe { libc::raise(signal) };
    }
}

/// If memory has run out, exits with advice.
pub fn exit_if_short() {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    let Some(message) = MESSAGE.get() else { return };
    if WAS_REFUSED.load(Ordering::Relaxed) || !has_margin() {
        // SAFETY: these are safe in a signal handler, and the pointer is to that many bytes.
        unsafe {
            // Several threads may fail at once.
            while IS_EXITING.swap(true, Ordering::Relaxed) {
                libc::pause();
            }
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
}

fn has_margin() -> bool {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: it unmaps only what it has just mapped.
    unsafe {
        let probe = libc::mmap(std::ptr::null_mut(), MARGIN, access, kind, -1, 0);
        probe != libc::MAP_FAILED && libc::munmap(probe, MARGIN) == 0
    }
}
