// Spends its time in a generic method of a trait.
mod shapes {
    pub trait Area {
        fn area(&self) -> u64;
    }

    pub struct Grid<T>(pub T);

    impl<T: Copy + Into<u64>> Area for Grid<T> {
        #[inline(never)]
        fn area(&self) -> u64 {
            (0..self.0.into()).fold(0, |sum, i| crate::opaque(sum ^ i))
        }
    }

    #[inline(never)]
    pub fn measure(shape: &dyn Area) -> u64 {
        crate::opaque(shape.area()) + 1
    }
}

#[inline(always)]
fn opaque<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

fn main() {
    let grid = shapes::Grid(crate::opaque(200_000_000u32));
    println!("{}", shapes::measure(&grid));
}
