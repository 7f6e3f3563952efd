//! wyrand. A case's stream depends on its seed and number alone, in any build, on any thread.

#[derive(Clone, Debug)]
pub(crate) struct Rng(u64);

const STEP: u64 = 0x2d35_8dcc_aa6c_78a5;

// `inline(always)` also applies in debug builds, which most suites run in.
impl Rng {
    #[inline(always)]
    pub fn new(seed: u64, stream: u64) -> Rng {
        Rng(Rng(Rng(seed).next() ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15)).next())
    }

    #[inline(always)]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STEP);
        let product = (self.0 as u128).wrapping_mul((self.0 ^ 0x8bb8_4b93_962e_acc9) as u128);
        (product >> 64) as u64 ^ product as u64
    }

    /// A number in `0..bound`, which is used up only if it `is_wanted`. So the caller needs no branch.
    #[inline(always)]
    pub fn below_if(&mut self, is_wanted: bool, bound: u128) -> u64 {
        let number = ((Rng(self.0).next() as u128).wrapping_mul(bound) >> 64) as u64;
        self.0 = self.0.wrapping_add(STEP & (is_wanted as u64).wrapping_neg());
        number
    }

    /// A number in `0..bound`, or 0 if there is none.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((self.next() as u128).wrapping_mul(bound as u128) >> 64) as usize
    }

    /// A number in `0..=most`.
    #[inline(always)]
    pub fn up_to(&mut self, most: u128) -> u128 {
        if most <= u64::MAX as u128 {
            return (self.next() as u128).wrapping_mul(most as u64 as u128 + 1) >> 64;
        }
        let wide = (self.next() as u128) << 64 | self.next() as u128;
        if most == u128::MAX { wide } else { wide % (most + 1) }
    }

    #[inline(always)]
    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// A number in `0.0..1.0`.
    pub fn unit(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1_u64 << 53) as f64
    }
}
