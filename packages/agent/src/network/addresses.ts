import { BlockList, isIPv6 } from "node:net";

/** `link-local` includes the addresses at which clouds hand a machine its credentials. */
export type AddressKind = "public" | "private" | "link-local";

/** Prefixes behind which an IPv6 address carries an IPv4 one, with their lengths: NAT64 and 6to4. */
const CARRIERS = [
  { length: 96, address: (high: string, low: string) => `64:ff9b::${high}:${low}` },
  { length: 16, address: (high: string, low: string) => `2002:${high}:${low}::` },
];

/** A `BlockList` itself sees through the third such form, `::ffff:a.b.c.d`. */
function rangesOf(subnets: string): BlockList {
  const ranges = new BlockList();
  for (const subnet of subnets.split(/\s+/)) {
    const [address = "", bits] = subnet.split("/");
    ranges.addSubnet(address, Number(bits), isIPv6(address) ? "ipv6" : "ipv4");
    if (isIPv6(address)) continue;
    const hex = Buffer.from(address.split(".").map(Number)).toString("hex");
    for (const carrier of CARRIERS) {
      ranges.addSubnet(carrier.address(hex.slice(0, 4), hex.slice(4)), carrier.length + Number(bits), "ipv6");
    }
  }
  return ranges;
}

const LINK_LOCAL = rangesOf(
  "169.254.0.0/16 fe80::/10 100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 fd00:ec2::/32 fd20:ce::254/128",
);
const PRIVATE = rangesOf(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16
  198.18.0.0/15 224.0.0.0/3 ::/96 64:ff9b:1::/48 2001::/32 fc00::/7 fec0::/10 ff00::/8`);

/** Whether an IP address is on the internet, or on this machine or a network of its own. */
export function kindOfAddress(address: string): AddressKind {
  const [bare = ""] = address.split("%");
  const family = isIPv6(bare) ? "ipv6" : "ipv4";
  if (LINK_LOCAL.check(bare, family)) return "link-local";
  return PRIVATE.check(bare, family) ? "private" : "public";
}
