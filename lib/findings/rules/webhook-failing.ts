import { Assessment } from '../../cluster/assessment';
import { Host, Webhook } from '../../cluster/contents';
import { KUBELET_PORT } from '../../cluster/inside/model';
import { traceWebhookOn } from '../../cluster/inside/planned';
import { hostsOnKubeletPort } from '../../cluster/placement';
import { Finding, fix } from '../finding';
import { allOf } from '../fixes/audience';
import { openInside } from '../fixes/inside';
import { namesOf } from '../phrases';
import { Rule } from '../rule';

/** A webhook or an aggregated API is given the kubelet's port, at an address that it shares with the kubelet. */
export const webhookFailing: Rule<Assessment, Finding> = { id: 'webhook-failing', check };

/** No software that we know of listens here. */
const SPARE_PORT = 10270;

function check(assessment: Assessment): Finding[] {
  const { webhooks = [], hosts = [] } = assessment.cluster.contents ?? {};
  return webhooks.flatMap((webhook) => {
    const clashing = hostsOnKubeletPort(webhook, hosts);
    return clashing.length > 0 ? [describe(webhook, clashing, assessment)] : [];
  });
}

function describe(webhook: Webhook, hosts: Host[], assessment: Assessment): Finding {
  const { id, name, portSetting, server: { role, ifUnreachable, sparePort = SPARE_PORT } } = webhook;
  const sharing = hosts[0].kind === 'profile' ? `its pods run on Fargate, in ${namesOf(hosts)}, where each shares` : 'with hostNetwork each of its pods shares';
  const blocked = traceWebhookOn(sparePort, webhook, assessment.cluster, assessment.network).filter(({ trace }) => trace.verdict === 'blocked');
  const edits = [fix(`set ${portSetting} to ${sparePort} in the values of ${name}`)];
  // Fargate starts no pod that asks for the network of its node.
  if (webhook.usesHostNetwork === 'yes' && hosts.some(({ kind }) => kind === 'profile')) edits.push(fix(`set ${webhook.server.hostNetworkSetting} to false there`));
  if (blocked.length > 0) edits.push(openInside(blocked, assessment));
  return {
    rule: 'webhook-failing',
    key: `kubelet port ${id}`,
    headline: `The control plane would reach a kubelet in place of ${role === 'webhook' ? 'a' : 'an'} ${role}.`,
    causes: [{ text: `the ${role} of ${name} listens on port ${KUBELET_PORT}, and ${sharing} its address with a kubelet, which has that port` }],
    explanation: [`The calls would fail with an error about a certificate. Then ${ifUnreachable}.`],
    fixes: [allOf(edits)],
    resourceIds: [id],
  };
}
