export function clearMemory(address: usize, bytes: usize): void {
  memory.fill(address, 0, bytes);
}

export function copyMemory(destination: usize, source: usize, bytes: usize): void {
  memory.copy(destination, source, bytes);
}
