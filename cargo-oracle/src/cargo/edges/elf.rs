//! The sections of a 64-bit, little-endian ELF program.

pub(super) struct Elf<'a>(pub &'a [u8]);

pub(super) struct Section<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    let mut whole = [0; 8];
    whole[..width].copy_from_slice(bytes.get(at..at.checked_add(width)?)?);
    u64::from_le_bytes(whole).try_into().ok()
}

impl<'a> Elf<'a> {
    pub fn section(&self, name: &str) -> Option<Section<'a>> {
        let file = Some(self.0).filter(|file| file.starts_with(b"\x7fELF\x02\x01"))?;
        let (table, count) = (file.get(number(file, 40, 8)?..)?, number(file, 60, 2)?);
        let headers = || table.chunks_exact(64).take(count);
        let bytes = |header| file.get(number(header, 24, 8)?..)?.get(..number(header, 32, 8)?);
        let names = bytes(headers().nth(number(file, 62, 2)?)?)?;
        let name_of = |header| names.get(number(header, 0, 4)?..)?.split(|&it| it == 0).next();
        let header = headers().find(|header| name_of(header) == Some(name.as_bytes()))?;
        Some(Section { address: number(header, 16, 8)? as u64, bytes: bytes(header)? })
    }

    /// For each guard, the address of its block.
    pub fn blocks(&self) -> Option<Vec<u64>> {
        let table = self.section("__sancov_pcs")?;
        let block = |entry| Some(number(entry, 0, 8)? as u64);
        let mut blocks: Vec<_> = table.bytes.chunks_exact(16).map(block).collect::<Option<_>>()?;
        // The linker may leave the addresses for the loader to fill in.
        for relocation in self.section(".rela.dyn").iter().flat_map(|it| it.bytes.chunks_exact(24))
        {
            let offset = number(relocation, 0, 8)?.wrapping_sub(table.address as usize);
            if let Some(block) = blocks.get_mut(offset / 16) {
                *block = number(relocation, 16, 8)? as u64;
            }
        }
        Some(blocks)
    }
}
