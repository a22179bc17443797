import { describeWith } from '../../lab/availability';
import { asset } from '../../lab/lambda-function';
import { networkLab } from '../../lab/network/namespace';
import { Region } from '../../lab/network/region';
import { Faults } from '../../lab/network/subnet';

describeWith([networkLab], 'the CoreDNS worker, in a subnet that loses packets', () => {
  let region: Region;
  beforeAll(() => void (region = new Region()));
  afterAll(() => region.stop());

  async function runIn(faults: Faults, timeoutSeconds: number) {
    await region.define('worker', { code: asset('coredns') }, await region.addSubnet(faults));
    const { endpoint: apiEndpoint, certificateAuthority } = region.api;
    const task = { task: 'coredns', clusterName: 'lab', requestId: 'request', selectedByProfile: 'yes', nodes: 'no', onlyWaits: false, due: false, isCreate: true, stopsAt: [] };
    return (await region.lambda.invoke('worker', { ...task, apiEndpoint, certificateAuthority, timeoutSeconds, giveUpAt: Date.now() + 600_000 })).payload;
  }

  test('names the TCP step when every packet to the API is dropped', async () => {
    expect((await runIn({ dropped: ['api'] }, 1)).reason).toMatch(/^The Kubernetes API failed at the TCP step: \S+\.eks\.amazonaws\.com cannot be reached/);
  });

  test('gets through when one connection in three is dropped', async () => {
    expect(await runIn({ lossy: true }, 170)).toMatchObject({ ok: true });
  }, 180_000);
});
