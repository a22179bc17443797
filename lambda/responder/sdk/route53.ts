import { describeDns, DescribedDns } from '../../../lib/aws/describe-dns';
import { briefClient, SdkClient, within } from '../../../lib/aws/sdk';

export async function describeLiveDns(vpcId: string, region: string, timeoutMs: number): Promise<DescribedDns> {
  const clients: SdkClient[] = [];
  const described = await describeDns(vpcId, region, (ClientClass) => {
    const client = briefClient(ClientClass, region);
    clients.push(client);
    return client;
  }, within(timeoutMs));
  clients.forEach((client) => client.destroy?.());
  return described;
}
