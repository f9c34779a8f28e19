package snapshot

// PackSize is the size at which a pack is closed. Packs are this large because stores count
// writes, and no larger because reading one body loads the whole of its pack.
const PackSize = 1 << 20
