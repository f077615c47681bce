// An IPv4 router's work: check the header, find the route, lower the TTL, and send the packet to its port.

#include <packets/stage.uc>
#include <packets/ipv4.uc>

// The longest prefix that matches, from a trie in SRAM. The address's first 16 bits pick an entry of the root,
// and each 4 after them an entry of a node below. An entry is 0 for no route, negative for a route with its
// port in the low byte, or else the offset of the next node. plan/packets/trie.py builds it.
#macro find_route(port, destination, no_route)
.begin
    .reg routes place rest index $entry
    .sig fetched
    immed32(routes, ROUTES)
    alu_shf[place, --, B, destination, >>16]
    alu_shf[place, --, B, place, <<2]
    alu_shf[rest, --, B, destination, <<16]
descend#:
    sram[read, $entry, routes, place, 1], ctx_swap[fetched], defer[2]
        alu_shf[index, 0x3c, AND, rest, >>26]
        alu_shf[rest, --, B, rest, <<4]
    alu[port, --, B, $entry]
    bgt[descend#], defer[1]
        alu[place, index, +, $entry]
    alu[--, --, B, port]
    beq[no_route]
    alu[port, port, AND, 0xff]
.end
#endm

.reg buffer start length frame offset total header[5] port reason

next#:
    take_packet(buffer, start, length)
    alu[frame, buffer, +, start]
    read_ipv4(header, offset, total, frame, length, reason, drop#)
    lower_ttl(header[2], reason, drop#)
    immed[reason, DROP_NO_ROUTE]
    find_route(port, header[4], drop#)
    write_ttl(header, frame, offset)
    alu[length, offset, +, total]           // without the padding of a short frame
    send_packet(start, length, port)
    br[next#]
drop#:
    drop_packet(reason)
    br[next#]
