import { expectOneSetOfEndpoints, VPCS } from './two-copies';
import * as thisCopy from '../../lib';
import { describeWith } from '../lab/availability';
import { RELEASES } from '../lab/release';

Object.entries(RELEASES).forEach(([format, release]) => describeWith([release], `beside the release of ${format}`, () => {
  test.each(VPCS)('this one comes first and repairs %s', (_, sharesVpc) => expectOneSetOfEndpoints([thisCopy, release.library()], sharesVpc));
  test.each(VPCS)('this one comes second and repairs %s', (_, sharesVpc) => expectOneSetOfEndpoints([release.library(), thisCopy], sharesVpc));
}));
