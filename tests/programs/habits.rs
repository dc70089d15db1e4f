// Costly habits, by the names of Rust's library: habits allocates|copies|computes

// Debian 12's Rust has no black_box.
#[inline(always)]
fn opaque<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

fn main() {
    let habit = std::env::args().nth(1).unwrap();
    let from = vec![1u8; 1 << 16];
    let mut to = from.clone();
    if habit == "allocates" {
        for i in 0..8_000_000 {
            opaque(Vec::<u8>::with_capacity(1100 + i % 64).as_ptr()); // allocates
        }
    } else if habit == "copies" {
        for _ in 0..200_000 {
            to.copy_from_slice(&from); // copies
            opaque(to.as_mut_ptr());
        }
    } else {
        for i in 0..30_000_000u64 {
            opaque(i.wrapping_mul(i) % 7);
        }
    }
}
