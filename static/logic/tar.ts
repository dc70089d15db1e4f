// Packs files as a tar archive, without reading them: a Blob of Blobs is read only as it is sent.

const BLOCK_BYTES = 512;
const NAME_BYTES = 100;
const CHECKSUM_AT = 148;

const encoder = new TextEncoder();

function octal(value: number, digits: number): string {
  return `${value.toString(8).padStart(digits, "0")}\0`;
}

function entry(name: Uint8Array, content: Blob, type: "0" | "L"): BlobPart[] {
  const header = new Uint8Array(BLOCK_BYTES);
  const owner = octal(0o600, 7) + octal(0, 7) + octal(0, 7);
  // The checksum is of the header with spaces in its own place.
  const fields = `${owner}${octal(content.size, 11)}${octal(0, 11)}${" ".repeat(8)}${type}`;
  header.set(name.subarray(0, NAME_BYTES));
  header.set(encoder.encode(fields), NAME_BYTES);
  header.set(encoder.encode("ustar  \0"), 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.set(encoder.encode(octal(sum, 6)), CHECKSUM_AT);
  return [
    header,
    content,
    new Uint8Array((BLOCK_BYTES - (content.size % BLOCK_BYTES)) % BLOCK_BYTES),
  ];
}

export function packTar(files: [path: string, content: Blob][]): Blob {
  const parts = files.flatMap(([path, content]) => {
    const name = encoder.encode(path);
    // GNU's way with a long name is an entry that holds the next one's.
    const long = entry(encoder.encode("././@LongLink"), new Blob([name, "\0"]), "L");
    return [...(name.length > NAME_BYTES ? long : []), ...entry(name, content, "0")];
  });
  return new Blob([...parts, new Uint8Array(2 * BLOCK_BYTES)]);
}
