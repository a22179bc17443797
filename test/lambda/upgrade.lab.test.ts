// Stacks that were deployed with the templates and handlers of each released format.
import { aws_iam as iam } from 'aws-cdk-lib';
import { AWS_AUTH_TYPE } from '../../lib/formats/steps/properties';
import { describeWith } from '../lab/availability';
import { labAccounts } from '../lab/cloudformation/accounts';
import { ALL_OK, doom, MODULES, resultsOf, ROLLED_BACK, succeeded, takeEvents } from '../lab/cloudformation/app';
import { BY_HAND, liveCluster, UPDATED } from '../lab/cloudformation/live-cluster';
import { kubernetesLab } from '../lab/kubernetes/binaries';
import { motoLab } from '../lab/moto';
import { networkLab } from '../lab/network/namespace';
import { RELEASES } from '../lab/release';
import { together } from '../lab/together';

const THERE_AND_BACK = [...succeeded('Update'), ...succeeded('Update')];

describeWith([networkLab, kubernetesLab, motoLab, ...Object.values(RELEASES)], 'a released stack', () => {
  const { clusterAt, newAccount } = labAccounts(2);
  const it = together(600_000);

  for (const [index, [format, release]] of Object.entries(RELEASES).entries()) {
    it(`of ${format} is upgraded, rolled back in both directions and deleted, and loses no mapping`, async () => {
      await onAwsEks(index, release.library());
      await onAwsEksV2(index, release.library());
    });
  }

  async function deployed(index: number, addCluster) {
    const cluster = await clusterAt(index);
    const account = newAccount(cluster, undefined, { realKubectl: true });
    const live = await liveCluster(cluster, account, addCluster);
    const takeSteps = () => takeEvents(account).filter((event) => event.includes('EksPreflight') && !event.includes(AWS_AUTH_TYPE));
    expect(takeSteps()).toEqual(succeeded('Create'));
    return { ...live, account, takeSteps };
  }

  async function onAwsEks(index: number, library) {
    const app = (props: object, { declares = false } = {}) => (stack) => {
      const cluster = MODULES['aws-eks'](stack, props);
      if (declares) cluster.awsAuth.addRoleMapping(iam.Role.fromRoleArn(stack, 'OnCall', BY_HAND.rolearn), BY_HAND);
      return cluster;
    };
    const { account, deploy, mapByHand, state, usernames, takeSteps } = await deployed(index, app({ library }));
    await mapByHand();
    const before = await state();
    const stopped = (why: string) =>
      ({ status: 'UPDATE_ROLLBACK_COMPLETE', failures: [expect.stringMatching(new RegExp(`^This deployment could erase an entry.*\n  ${BY_HAND.rolearn} .*: ${why}`))] });

    expect(await deploy(app({}))).toEqual(stopped('the app does not declare it'));
    expect(await deploy(app({}, { declares: true }))).toEqual(stopped('the app declares it, but a rollback would erase it'));
    expect(await state()).toEqual(before);

    // This is the fix that the guard gives.
    expect(await deploy(app({ library }, { declares: true }))).toEqual(UPDATED);
    const upgraded = app({}, { declares: true });
    takeSteps();
    expect(await deploy((stack) => doom(upgraded(stack)))).toEqual(ROLLED_BACK);
    expect(takeSteps()).toEqual(THERE_AND_BACK);
    expect((await usernames()).slice(1)).toEqual(['eks-preflight-coredns', BY_HAND.username]);

    expect(await deploy(upgraded)).toEqual(UPDATED);
    expect([takeSteps(), resultsOf(account)]).toEqual([succeeded('Update'), expect.stringMatching(ALL_OK)]);
    expect(await deploy((stack) => doom(app({ library }, { declares: true })(stack)))).toEqual(ROLLED_BACK);
    expect([takeSteps(), resultsOf(account)]).toEqual([THERE_AND_BACK, expect.stringMatching(ALL_OK)]);
    expect([(await usernames()).slice(1), (await state()).generation]).toEqual([[BY_HAND.username], before.generation]);

    expect(await account.stack.destroy()).toEqual({ status: 'DELETE_COMPLETE', failures: [] });
    expect([takeSteps(), account.iam.denials]).toEqual([succeeded('Delete').reverse(), []]);
  }

  async function onAwsEksV2(index: number, library) {
    const addCluster = MODULES['aws-eks-v2'];
    const { account, deploy, state, takeSteps } = await deployed(index, (stack) => addCluster(stack, { library }));
    const before = await state();

    expect(await deploy((stack) => doom(addCluster(stack)))).toEqual(ROLLED_BACK);
    expect(takeSteps()).toEqual(THERE_AND_BACK);
    // The output reads an attribute that no answer of format 1 has. So every step must be asked again.
    expect(await deploy((stack) => addCluster(stack))).toEqual(UPDATED);
    expect([takeSteps(), resultsOf(account)]).toEqual([succeeded('Update'), expect.stringMatching(ALL_OK)]);
    expect(await deploy((stack) => doom(addCluster(stack, { library })))).toEqual(ROLLED_BACK);
    expect([takeSteps(), resultsOf(account)]).toEqual([THERE_AND_BACK, expect.stringMatching(ALL_OK)]);

    expect(await account.stack.destroy()).toEqual({ status: 'DELETE_COMPLETE', failures: [] });
    expect([takeSteps(), await state(), account.iam.denials]).toEqual([succeeded('Delete').reverse(), before, []]);
  }
});
