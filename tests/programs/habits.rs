// Costly habits, by the names of Rust's library: habits allocates|copies|computes
use std::hint::black_box;

fn main() {
    let habit = std::env::args().nth(1).unwrap();
    let from = vec![1u8; 1 << 16];
    let mut to = from.clone();
    if habit == "allocates" {
        for i in 0..8_000_000 {
            black_box(Vec::<u8>::with_capacity(1100 + i % 64)); // allocates
        }
    } else if habit == "copies" {
        for _ in 0..200_000 {
            black_box(&mut to).copy_from_slice(&from); // copies
        }
    } else {
        for i in 0..30_000_000u64 {
            black_box(i.wrapping_mul(i) % 7);
        }
    }
}
