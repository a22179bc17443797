import { Annotations, CfnOutput, CustomResource, Lazy, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { RESULT_ATTRIBUTE } from '../../formats/steps/properties';

/** https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/cloudformation-limits.html */
const MOST_OUTPUTS = 200;

/** The stack output that shows the last result of each step. An Update never fails, so its result would otherwise be only in a log. */
export class ResultsOutput {
  private readonly results: string[] = [];
  private readonly output: CfnOutput;

  constructor(private readonly scope: Construct) {
    this.output = new CfnOutput(scope, 'Results', {
      description: 'The last result of each cdk-eks-preflight step',
      value: Lazy.uncachedString({ produce: () => this.results.join(' | ') }),
    });
    // CDK adds the outputs for references between stacks only after the aspects have run, so only a validation can count them all.
    scope.node.addValidation({ validate: () => this.withdrawIfStackIsFull() });
  }

  public add(stepName: string, step: CustomResource): void {
    this.results.push(`${stepName}: ${step.getAttString(RESULT_ATTRIBUTE)}`);
  }

  private withdrawIfStackIsFull(): string[] {
    const stack = Stack.of(this.scope);
    const outputs = stack.node.findAll().filter((construct) => construct instanceof CfnOutput && construct.stack === stack);
    if (outputs.length > MOST_OUTPUTS && this.scope.node.tryRemoveChild(this.output.node.id)) {
      Annotations.of(this.scope).addInfo(
        `This stack has no room for another output, as CloudFormation allows ${MOST_OUTPUTS}. ` +
          'So the results of the cdk-eks-preflight steps are only in their log.',
      );
    }
    return [];
  }
}
