// The engine works on sets of addresses and ports. Here each packet is tried on its own, as AWS would.
import { BlockList } from 'node:net';
import fc from 'fast-check';
import { has } from 'multi-integer-range';
import { passedByRules } from '../../lib/network/acls';
import { addressesOf, EVERYWHERE } from '../../lib/network/addresses';
import { Protocol } from '../../lib/network/model';
import { within } from '../../lib/network/ports';
import { divideByRoute } from '../../lib/network/routes';
import { aclRules, routes, SEEDED } from '../support/random-network';

/** Each side of every edge that the random ranges have. */
const ADDRESSES = ['0.0.0.0', '8.8.8.7', '8.8.8.8', '8.8.8.9', '9.255.255.255', '10.0.0.0', '10.0.0.127', '10.0.0.128', '10.0.1.0', '10.0.1.255', '10.0.2.0', '10.0.255.255', '10.1.0.0',
  '51.255.255.255', '52.0.0.0', '52.255.255.255', '53.0.0.0', '127.255.255.255', '128.0.0.0', '172.15.255.255', '172.16.0.0', '172.31.255.255', '172.32.0.0', '255.255.255.255'];

function contains(cidr, address) {
  const [base, bits] = cidr.split('/');
  const list = new BlockList();
  list.addSubnet(base, Number(bits));
  return list.check(address);
}

const holds = (addresses, address) => has(addresses, addressesOf(`${address}/32`));

const TRAFFIC: [Protocol, number, number][] = [['tcp', 443, 443], ['udp', 53, 53], ['tcp', 1024, 65535], ['udp', 32768, 60999]];

test.each(TRAFFIC)('an ACL passes %s %i-%i for an address when 99%% of single packets pass', (protocol, from, to) => {
  fc.assert(fc.property(aclRules, (rules) => {
    const passed = passedByRules(within<any>(rules, { protocol, ports: [from, to] }), [from, to]);
    for (const address of ADDRESSES) {
      const candidates = rules.filter((rule) => (rule.protocol ?? protocol) === protocol && contains(rule.cidr, address))
        .sort((a, b) => a.number - b.number);
      let allowed = 0;
      for (let port = from; port <= to; port++) {
        if (candidates.find(({ ports }) => ports[0] <= port && port <= ports[1])?.allow) allowed++;
      }
      expect([address, holds(passed, address)]).toEqual([address, allowed / (to - from + 1) >= 0.99]);
    }
  }), { ...SEEDED, numRuns: 60 });
});

test('a route table sends each packet to the target with the longest prefix', () => {
  fc.assert(fc.property(routes, (own) => {
    const shares = divideByRoute({ id: 'table', name: 'table', routes: own as any }, EVERYWHERE);
    for (const address of ADDRESSES) {
      const [best] = own.filter((route) => contains(route.cidr, address)).sort((a, b) => Number(b.cidr.split('/')[1]) - Number(a.cidr.split('/')[1]));
      expect(shares.filter((share) => holds(share.addresses, address)).map((share) => share.target?.id)).toEqual([best?.target.id]);
    }
  }), SEEDED);
});
